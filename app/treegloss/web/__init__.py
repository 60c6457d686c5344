"""The Flask application: pages, the JSON API and sign-in."""
