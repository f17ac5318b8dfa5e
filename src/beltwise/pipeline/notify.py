from datetime import date

from beltwise.site import Site


def notify(site: Site, as_of: date, failures: dict[str, str]) -> None:
    return None
