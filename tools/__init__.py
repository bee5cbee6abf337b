"""Tools that make and measure the product. They import `appliance`, never the reverse."""
