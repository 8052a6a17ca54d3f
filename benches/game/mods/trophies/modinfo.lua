name = "Trophy Hunter"
description = "Leaks through a cache keyed by entity and a list that only grows."
author = "The fastclass authors"
version = "1"
api_version = 10
dst_compatible = true
all_clients_require_mod = false
