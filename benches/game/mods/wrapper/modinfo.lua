name = "Innocent Wrapper"
description = "Leaks through a listener on the world."
author = "The fastclass authors"
version = "1"
api_version = 10
dst_compatible = true
all_clients_require_mod = false
