//! Reading and writing voxel files.

mod corpus;
