"""The app's pages: layout, and no calculation."""
