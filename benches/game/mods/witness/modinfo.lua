name = "witness"
description = "Checks that a mod which loads after fastclass gets its Class."
author = "The fastclass authors"
version = "1"
api_version = 10
dst_compatible = true
all_clients_require_mod = false
