"""The classifiers. The catalogue names them, and nothing else imports them."""
