//! voxcast's own save format, `.vxc`.
