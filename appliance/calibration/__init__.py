"""Works out the playing field from two poses of the hands. It uses no device and no clock."""
