//! Voxels keep their place among Bevy's deferred lighting, reflections and atmosphere.

use bevy::core_pipeline::Core3d;
use bevy::core_pipeline::core_3d::main_transparent_pass_3d;
use bevy::core_pipeline::prepass::{DeferredPrepass, DepthPrepass};
use bevy::material::OpaqueRendererMethod;
use bevy::pbr::{ScreenSpaceReflections, main_transmissive_pass_3d};
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::renderer::{RenderContext, ViewQuery};
use bevy::render::view::ViewTarget;
use voxcast::{Material, wgpu};

use crate::picture::{Picture, is_mostly};
use crate::stage::{GREEN, RED, Stage, block, matte, play};

fn deferred(material: StandardMaterial) -> StandardMaterial {
    StandardMaterial { opaque_render_method: OpaqueRendererMethod::Deferred, ..material }
}

/// Passes that are not ordered race anew in each frame, so one frame proves little.
fn frames(stage: &mut Stage) -> [Picture; 12] {
    stage.picture();
    std::array::from_fn(|_| {
        stage.update();
        stage.read(&stage.image)
    })
}

#[test]
fn voxels_and_deferred_meshes_hide_each_other() {
    play(|stage| {
        stage.set(stage.camera, (DepthPrepass, DeferredPrepass));
        stage.spawn_mesh(vec3(1.2, 1.2, 10.0), deferred(matte(GREEN)), default());
        let twins = stage.spawn_twins(IVec3::splat(2), RED, default());
        let [_, truth] = stage.compare(&[twins], Stage::picture);
        assert!(truth.count(is_mostly(0)) > 500 && truth.count(is_mostly(1)) > 200);
        frames(stage).iter().for_each(|picture| picture.assert_matches(&truth, 2.0, "deferred"));
    });
}

#[test]
fn a_mirror_reflects_voxels_in_screen_space() {
    play(|stage| {
        let settings = ScreenSpaceReflections { linear_steps: 64, thickness: 1.0, ..default() };
        stage.set(stage.camera, (settings, Transform::from_xyz(0.0, 2.0, 12.0).looking_at(Vec3::ZERO, Vec3::Y)));
        let mirror = StandardMaterial { metallic: 1.0, perceptual_roughness: 0.13, ..Color::WHITE.into() };
        stage.spawn_mesh(vec3(20.0, 2.0, 20.0), deferred(mirror), Transform::from_xyz(0.0, -1.0, 0.0));
        stage.spawn_twins(IVec3::splat(2), RED, Transform::from_xyz(0.0, 2.0, 0.0));
        for picture in frames(stage) {
            assert!(is_mostly(0)(picture.at(stage.pixel_of(vec3(0.0, 2.0, 2.0)))), "the cube has vanished");
            let reflection = picture.crop(stage.pixel_of(vec3(-1.0, -0.5, 2.0)), uvec2(16, 10));
            assert!(reflection.count(is_mostly(0)) > 80, "{} pixels", reflection.count(is_mostly(0)));
        }
    });
}

#[derive(Resource)]
struct HasSky;

/// Stands in for the atmosphere's last pass, as the atmosphere's own shaders crash lavapipe 22.3.
fn paint_sky(camera: ViewQuery<&ViewTarget>, mut context: RenderContext) {
    let mut color = camera.into_inner().get_color_attachment();
    color.ops.load = wgpu::LoadOp::Clear(wgpu::Color::BLUE);
    let pass = wgpu::RenderPassDescriptor { color_attachments: &[Some(color)], ..default() };
    context.command_encoder().begin_render_pass(&pass);
}

#[test]
fn glass_lies_over_a_sky_that_is_painted_just_before_the_transparent_pass() {
    play(|stage| {
        let sky = paint_sky.after(main_transmissive_pass_3d).before(main_transparent_pass_3d);
        let render_app = stage.sub_app_mut(RenderApp);
        render_app.add_systems(Core3d, sky.run_if(resource_exists::<HasSky>)).insert_resource(HasSky);
        let glass = stage.voxel_of(Material::glass([20, 255, 20]));
        stage.spawn_grid(block(IVec3::splat(2), glass), default());
        let pictures = frames(stage);
        stage.sub_app_mut(RenderApp).world_mut().remove_resource::<HasSky>();
        for picture in pictures {
            assert!(picture.at(UVec2::ZERO).z == 255.0 && picture.center().z < 200.0, "{}", picture.center());
        }
    });
}
