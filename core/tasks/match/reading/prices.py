"""Checking the prices, and the settings that a price table follows, before anything is trained."""

import numpy as np

from core.data.columns import NONE
from core.errors import InputError, Notices, counted, some_of
from core.tasks.match.options import MatchSettings
from core.tasks.match.records.currencies import currency_named
from core.tasks.match.records.offers import Offers


def check_prices(offers: Offers, notices: Notices) -> None:
    cells = offers.field("price")
    has_amount = cells.str.contains("[1-9]") & np.isnan(offers.prices)
    if has_amount.any():
        examples = some_of(f"“{cell}”" for cell in cells[has_amount].unique())
        count, where = counted(int(has_amount.sum()), "price"), offers.tables.left.name
        notices.warnings.append(f"{where}: {count} cannot be read as one amount: {examples}.")


def check_price_settings(offers: Offers, settings: MatchSettings, notices: Notices) -> None:
    if settings.currency and not currency_named(settings.currency):
        remedy = "Give its three letters, such as EUR."
        raise InputError(f"currency={settings.currency}", "it is not a known currency", remedy)
    if settings.ours and settings.ours != NONE and not offers.seller_named(settings.ours):
        # Only a warning: the name may be that of last month's file.
        known = some_of(f"“{name}”" for name in offers.sellers)
        notices.warnings.append(f"No seller is called “{settings.ours}”. They are {known}.")
