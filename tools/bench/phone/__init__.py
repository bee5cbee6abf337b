"""Times the page for a phone. The tests share its two clients."""
