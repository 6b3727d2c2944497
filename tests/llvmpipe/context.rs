//! An OpenGL 4.5 context on Mesa's llvmpipe, with no display. EGL is loaded at run time.

use std::error::Error;
use std::sync::LazyLock;

use glow::HasContext;
use khronos_egl as egl;

/// From EGL_MESA_platform_surfaceless.
const PLATFORM_SURFACELESS: egl::Enum = 0x31dd;

/// Makes a context that stays current on this thread. It has no default framebuffer.
pub fn llvmpipe() -> Result<glow::Context, Box<dyn Error>> {
    static LIBRARY: LazyLock<Result<egl::DynamicInstance<egl::EGL1_5>, String>> = LazyLock::new(|| {
        // SAFETY: the system's libEGL follows the EGL API.
        unsafe { egl::DynamicInstance::<egl::EGL1_5>::load_required() }.map_err(|error| error.to_string())
    });
    let api = LIBRARY.as_ref().map_err(|error| format!("{error}: install Mesa (libegl1 and libgl1-mesa-dri)"))?;
    // SAFETY: this platform takes no native display.
    let display = unsafe { api.get_platform_display(PLATFORM_SURFACELESS, egl::DEFAULT_DISPLAY, &[egl::ATTRIB_NONE]) }?;
    api.initialize(display)?;
    api.bind_api(egl::OPENGL_API)?;
    let wanted = [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, egl::OPENGL_BIT, egl::NONE];
    let config = api.choose_first_config(display, &wanted)?.ok_or("EGL offers no OpenGL configuration")?;
    let version = [egl::CONTEXT_MAJOR_VERSION, 4, egl::CONTEXT_MINOR_VERSION, 5, egl::NONE];
    api.make_current(display, None, None, Some(api.create_context(display, config, None, &version)?))?;

    let find = |name: &str| api.get_proc_address(name).map_or(std::ptr::null(), |function| function as *const _);
    // SAFETY: the context is current, and its functions last as long as the library, which is never unloaded.
    let gl = unsafe { glow::Context::from_loader_function(find) };
    // SAFETY: the context is current.
    let renderer = unsafe { gl.get_parameter_string(glow::RENDERER) };
    if !renderer.contains("llvmpipe") {
        return Err(format!("OpenGL runs on {renderer}, not llvmpipe: set LIBGL_ALWAYS_SOFTWARE=1").into());
    }
    Ok(gl)
}
