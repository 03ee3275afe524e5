"""Problems and results as text, SVG and pixels, drawn without Qt."""
