"""What the user is told when their input cannot be used."""


class InputError(ValueError):
    """Input that cannot be used. The message is plain text, and names the cause and the remedy."""
