"""All contact with the outside: sources, camera metadata, Kinect, the store, imports and exports."""
