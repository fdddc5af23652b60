//! A sparse 64-tree, the traversal that dubiousconst282 describes for VoxelRT.
//!
//! It is given every advantage: it has no edits, objects or materials, keeps one byte a colour, and runs without
//! wgpu's runtime checks.

mod build;

use encase::ShaderType;
use voxcast::bench::Contender;
use voxcast::glam::{IVec3, Mat3, UVec2, Vec3};
use voxcast::render::Output;
use voxcast::{Camera, CellBox, Gpu, Grid, View};
use wgpu::{BindingResource, BufferUsages};

pub use self::build::MAX_SIDE;
use crate::{Result, buffers};

/// As in `walk.wgsl`.
const LEAF_SHIFT: u32 = 11;

#[derive(ShaderType)]
struct TreeUniform {
    corner: IVec3,
    root_shift: u32,
    low: IVec3,
    high: IVec3,
}

#[derive(ShaderType)]
struct CameraUniform {
    direction: Mat3,
    cell: IVec3,
    offset: Vec3,
    size: UVec2,
}

/// A grid on the device, and the kernels that trace it.
pub struct Tree {
    gpu: Gpu,
    buffers: [wgpu::Buffer; 4],
    pixels: wgpu::ComputePipeline,
    rays: wgpu::ComputePipeline,
}

impl Tree {
    pub fn new(gpu: &Gpu, grid: &Grid, bounds: CellBox) -> Result<Self> {
        let build::Packed { corner, bounds, levels, nodes, voxels, palette } = build::pack(grid, bounds)?;
        let root_shift = LEAF_SHIFT + 2 * (levels - 1);
        let header = TreeUniform { corner, root_shift, low: bounds.min() - corner, high: bounds.max() - corner };
        let buffers = [
            uniform(gpu, &header),
            buffers::storage(gpu, "the 64-tree's nodes", &nodes)?,
            buffers::storage(gpu, "the 64-tree's voxels", &voxels)?,
            buffers::storage(gpu, "the 64-tree's colours", &palette)?,
        ];
        let (pixels, rays) = (compile(gpu, include_str!("pixels.wgsl")), compile(gpu, include_str!("rays.wgsl")));
        Ok(Self { gpu: gpu.clone(), buffers, pixels, rays })
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.buffers.iter().map(wgpu::Buffer::size).sum()
    }

    /// Draws a perspective camera's colour and depth into `view`.
    pub fn draw<'a>(&self, camera: &Camera, view: &View) -> Contender<'a> {
        let (size, cell) = (view.size(), camera.eye.floor());
        let direction = camera.rays(size).direction.as_mat3();
        let camera = CameraUniform { direction, cell: cell.as_ivec3(), offset: (camera.eye - cell).as_vec3(), size };
        let camera = uniform(&self.gpu, &camera);
        let [color, depth] =
            [Output::Color, Output::Depth].map(|output| BindingResource::TextureView(view.output(output)));
        self.launch(&self.pixels, &[camera.as_entire_binding(), color, depth], size.map(|side| side.div_ceil(8)))
    }

    /// Fills `hits` with what the `count` records of `rays` find.
    pub fn cast<'a>(&self, rays: &wgpu::Buffer, hits: &wgpu::Buffer, count: u32) -> Contender<'a> {
        self.launch(
            &self.rays,
            &[rays.as_entire_binding(), hits.as_entire_binding()],
            UVec2::new(count.div_ceil(64), 1),
        )
    }

    fn launch<'a>(&self, pipeline: &wgpu::ComputePipeline, work: &[BindingResource], groups: UVec2) -> Contender<'a> {
        let bind = |group, resources: &[BindingResource]| {
            let entries = (0..).zip(resources.iter().cloned());
            self.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some("64-tree"),
                layout: &pipeline.get_bind_group_layout(group),
                entries: &Vec::from_iter(entries.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })),
            })
        };
        let tree = bind(0, &self.buffers.each_ref().map(wgpu::Buffer::as_entire_binding));
        let (work, pipeline) = (bind(1, work), pipeline.clone());
        Box::new(move |encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &tree, &[]);
            pass.set_bind_group(1, &work, &[]);
            pass.dispatch_workgroups(groups.x, groups.y, 1);
            Ok(())
        })
    }
}

fn uniform(gpu: &Gpu, value: &(impl ShaderType + encase::internal::WriteInto)) -> wgpu::Buffer {
    let mut bytes = encase::UniformBuffer::new(Vec::new());
    bytes.write(value).expect("a vector grows to fit");
    buffers::filled(gpu, bytes.as_ref(), BufferUsages::UNIFORM)
}

#[allow(unsafe_code, reason = "wgpu's runtime checks slow the 64-tree down, and a baseline must be at its best")]
fn compile(gpu: &Gpu, kernel: &str) -> wgpu::ComputePipeline {
    let label = Some("64-tree");
    let source = wgpu::ShaderSource::Wgsl([include_str!("walk.wgsl"), kernel].concat().into());
    // SAFETY: The walk indexes only by the set bits of nodes from `build::pack`, and stays between the root and the
    // leaves. Each step lowers its position, so it ends. The kernels check their own index against their outputs.
    let module = unsafe {
        let descriptor = wgpu::ShaderModuleDescriptor { label, source };
        gpu.device.create_shader_module_trusted(descriptor, wgpu::ShaderRuntimeChecks::unchecked())
    };
    gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: None,
        module: &module,
        entry_point: None,
        // The stack is written before it is read.
        compilation_options: wgpu::PipelineCompilationOptions {
            constants: &[],
            zero_initialize_workgroup_memory: false,
        },
        cache: None,
    })
}
