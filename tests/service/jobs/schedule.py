"""A chore that is due while a file named `due` lies beside the data folder."""

from service.jobs import Chore


def is_due(store):
    store.settings.data_dir.with_name("asked").touch()
    return store.settings.data_dir.with_name("due").exists()


CHORES = [Chore("tick", "* * * * * *", "tests.service.jobs.handlers:tick", is_due)]
