"""Bringing files in through the Data page."""

from selenium.webdriver.common.keys import Keys


def drop(dashboard, *paths):
    dashboard.find("#data-drop")
    dashboard.find("#data-files").send_keys("\n".join(map(str, paths)))


def choose_zone(dashboard, zone, within="#data-preview"):
    dashboard.find(f"{within} .data-timezone input").send_keys(zone)
    dashboard.text("[role=option]", zone)
    next(option for option in dashboard.find_all("[role=option]") if option.text == zone).click()


def store(dashboard, name=None):
    if name:
        dashboard.find("#data-name").send_keys(Keys.CONTROL, "a", Keys.NULL, name)
    dashboard.click("#data-store:not([disabled])")
    dashboard.wait(lambda: not dashboard.find_all("#data-store"), "the files to be stored")
    return dashboard.text("#data-stored .answer", name or "")


def upload(dashboard, *paths, name=None):
    """Drop files on the open Data page and store them. Returns the dataset's summary."""
    drop(dashboard, *paths)
    dashboard.text("#data-reading .answer", "Read")
    return store(dashboard, name)
