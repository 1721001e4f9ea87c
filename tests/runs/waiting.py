import time

import psutil

ENDLESS = {"epochs": 1000, "threads": 1}


def until(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def worker_of(parent, folder):
    children = psutil.Process(parent).children()
    return next((child for child in children if str(folder) in child.cmdline()), None)
