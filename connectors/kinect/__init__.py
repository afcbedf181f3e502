"""Live frames from a Kinect, through whichever optional binding is installed."""

from wildprint.connectors.kinect.drivers import DRIVERS, SensorLost
from wildprint.connectors.kinect.sensor import Kinect

__all__ = ["DRIVERS", "Kinect", "SensorLost"]
