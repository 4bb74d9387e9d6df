"""Pictures of trees with crossing branches: terminal text, SVG, HTML, TikZ, PNG and PDF."""

from .figure import Figure, Layer, Tags, printable
from .render import IMAGE_FORMATS, PictureFormat, format_of_path, render_svg, write_pictures
