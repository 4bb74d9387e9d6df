"""Pictures of trees with crossing branches: terminal text, SVG, HTML and TikZ."""

from .figure import Figure, Layer, Tags, printable
from .render import PictureFormat, format_of_path, render_svg, write_pictures
