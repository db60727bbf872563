# Lets bubblewrap make its namespaces inside the workers' containers, for organizers' scoring programs:
#
#     docker compose -f docker-compose.yml -f deploy/programs.yml up --detach
#
# This takes away three of Docker's own defences, so use it only where programs are needed.
services:
  worker:
    security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
