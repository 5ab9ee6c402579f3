import os

from django.core.wsgi import get_wsgi_application

from tracker.server.edge import Edge

os.environ.setdefault("DJANGO_SETTINGS_MODULE", f"{__package__}.settings")

application = Edge(get_wsgi_application())
