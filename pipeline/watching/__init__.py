"""`watch`: feeds fill a waiting room, and a loop of bounded pipelines empties it."""
