"""What a function may require of the model that it is given."""

from .model import MDP


def require_mdp(mdp: object, name: str = "mdp") -> None:
    if not isinstance(mdp, MDP):
        raise ValueError(
            f"{name} must be an rb.MDP, not {type(mdp).__name__}; "
            "see rb.load, rb.from_gymnasium and rb.problems.discretise"
        )


def require_discount(mdp: MDP, what: str = "this method") -> None:
    require_mdp(mdp)
    if mdp.gamma == 1:
        raise ValueError(f"{what} needs gamma < 1; use mdp.with_gamma")
