"""What the forms of the pages and of /admin/ share."""
