import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from tracker.server.edge import Edge

os.environ.setdefault("DJANGO_SETTINGS_MODULE", f"{__package__}.settings")

application = Edge(get_wsgi_application())

# It needs the models, which the line above has loaded.
from tracker.server.housekeeper import start_housekeeper  # noqa: E402

start_housekeeper()
# Load every view now, then spare each later collection from going through them all again.
get_resolver().check()
gc.freeze()
