"""The ways in which a certificate can fail."""


class KernelError(Exception):
    """Whatever the cause, the certificate establishes nothing."""


class Unreadable(KernelError):
    """It is not a certificate."""


class Contradicted(KernelError):
    """The statement does not have the verdict that the certificate gives it."""


class Undefined(Contradicted):
    """An expression has no value."""


class Unproved(KernelError):
    """The argument falls short. Nothing follows about the statement."""


class Rejected(Unproved):
    """A step of the argument is wrong."""


class Beyond(Unproved):
    """The kernel has no rule for this, or a step is missing."""


class MayBeUndefined(Beyond):
    """A part of an expression has no value, and it is not known whether that part is ever reached."""


class TooLarge(KernelError):
    """A size is past one of the limits."""


class Interruption(Exception):
    """No failure: an outer rule has to keep more of the draws, and will then ask again."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Rejected(complaint)
