"""What the block FCN and TL-CNN give: a probability for each cell and, for lite, a text height."""

from ..heights import LogHeights

STRIDE = 4  # pixels to a cell: the trunk's 16, unpooled twice
SIZE_MULTIPLE = 64  # of what the block FCN takes: its trunk also sees a quarter of each side
PROBABILITY, LOG_HEIGHT = 0, 1  # the channels
HEIGHTS = LogHeights(24.0, (-3, 5))
to_log_height, from_log_height = HEIGHTS.encode, HEIGHTS.decode
