"""Ways in. Passwords, single sign-on and second factors are allauth's, with sign-up closed."""
