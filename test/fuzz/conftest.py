import sys
from pathlib import Path

# The generator and the comparison are also a script, so they are plain modules beside the tests.
sys.path.insert(0, str(Path(__file__).parent))
