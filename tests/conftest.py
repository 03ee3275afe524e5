import os
import sys

from hypothesis import HealthCheck, settings

os.environ["QT_QPA_PLATFORM"] = "offscreen"
if sys.platform == "win32":  # where Qt finds no fonts by itself when offscreen
    os.environ.setdefault("QT_QPA_FONTDIR", os.path.expandvars(r"%WINDIR%\Fonts"))
# Otherwise the clock would decide which tests try the compiled code.
os.environ.setdefault("GRIDLAB_KERNELS", "compiled")

settings.register_profile(
    "gridlab",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("gridlab")
