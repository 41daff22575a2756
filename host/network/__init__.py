"""Files of imported networks: NIR, rasters, models and plots."""
