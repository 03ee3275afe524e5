"""What every part of the app may use: background jobs, and stored preferences."""
