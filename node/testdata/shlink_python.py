"""Prints what pyshlink reads of the link "sale", as JSON: python3 shlink_python.py URL KEY"""

import json
import sys

from shlink import Shlink

client: Shlink = Shlink(url=sys.argv[1], api_key=sys.argv[2])
json.dump({"list": client.list_short_urls(), "one": client.get_short_url("sale"), "visits": client.list_visit_data("sale")}, sys.stdout)
