"""The REST routes, which the app serves under /api."""
