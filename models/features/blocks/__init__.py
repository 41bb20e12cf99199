"""The kinds of block that an encoder is made of."""

from models.features.block import Block
from models.features.blocks.categories import Categories
from models.features.blocks.dates import Calendar
from models.features.blocks.embedding import Embedding
from models.features.blocks.numbers import Numbers
from models.features.blocks.target_means import PairMeans, TargetMeans
from models.features.blocks.text import Text
from models.features.blocks.vectors import Vector

# In the order of their columns. The first three come first because `polynomial` multiplies the leading ones.
BLOCKS: list[type[Block]] = [Numbers, Categories, Calendar, Vector, TargetMeans, PairMeans, Text, Embedding]
