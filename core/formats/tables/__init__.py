"""MDPs that are not grids: from CSV, arrays and Gymnasium, and any problem written as CSV."""
