"""The self-contained HTML reports. Python computes every number; the page's script draws them."""
