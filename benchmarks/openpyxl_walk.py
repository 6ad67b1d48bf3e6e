"""The script that an agent would write without Bearings. Prints its seconds, without imports, and the chain's size."""

import sys
import time
from collections import defaultdict

import openpyxl

began = time.perf_counter()
sources = defaultdict(list)
for source, target in openpyxl.load_workbook(sys.argv[1], read_only=True).active.iter_rows(min_row=2, values_only=True):
    sources[target].append(source)
chain, queue = {sys.argv[2]}, [sys.argv[2]]
while queue:
    new = set(sources[queue.pop()]) - chain
    chain |= new
    queue += new
print(time.perf_counter() - began, len(chain) - 1)
