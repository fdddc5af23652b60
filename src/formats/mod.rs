//! Reading and writing voxel files.
