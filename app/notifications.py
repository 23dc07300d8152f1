"""Short messages in the corner of the page, sent from any callback."""

from dash import set_props

from app.errors import explain
from grid.workspace.files import new_id

NOTIFICATIONS = "notifications"


def notify(message: str, *, is_problem: bool = False) -> None:
    notification = {
        "action": "show",
        "id": new_id(),
        "message": message,
        "color": "orange" if is_problem else "blue",
        "autoClose": False if is_problem else 5000,
    }
    set_props(NOTIFICATIONS, {"sendNotifications": [notification]})


def notify_error(error: Exception) -> None:
    notify(explain(error), is_problem=True)
