"""Work on whole collections: on threads or a cluster, and with results that are never lost."""
