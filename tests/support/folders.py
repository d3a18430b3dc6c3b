"""Making and editing challenge folders."""

import tomlkit


def edit_config(folder, **keys):
    """Set keys of challenge.toml; None removes one."""
    path = folder / "challenge.toml"
    config = tomlkit.parse(path.read_text()).unwrap() | keys
    path.write_text(
        tomlkit.dumps({key: value for key, value in config.items() if value is not None})
    )


def write_line_challenge(folder, **keys):
    """y = x with no noise. On its hidden rows, predicting x + d scores R² = 1 − d²."""
    (folder / "hidden").mkdir(parents=True)
    (folder / "train.csv").write_text("x,y\n" + "".join(f"{x / 7},{x / 7}\n" for x in range(30)))
    (folder / "hidden" / "test.csv").write_text("x,y\n" + "-1,-1\n1,1\n" * 5)
    (folder / "starter.py").write_text(offset_by(2))
    required = {"title": "A line", "label": "y", "target": 0.5, "baseline": 0.0, "points": 10}
    (folder / "challenge.toml").write_text(tomlkit.dumps(required | keys))
    return folder


def offset_by(distance):
    return (
        f"def predict(train_X, train_y, test_X):\n    return [x + {distance!r} for x, in test_X]\n"
    )


def scoring(r2):
    """A solution to the line challenge with this score."""
    return offset_by((1 - r2) ** 0.5)
