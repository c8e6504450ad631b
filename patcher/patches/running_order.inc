// Every patch, in running order. PATCH(x) is `patches::x`, defined in a file of that name.

// It makes the module anew, and would undo some of the others.
PATCH(round_trip)

// Patches that decide how the builtin inputs below are seen, or add reads of them.
PATCH(spec_composites)
PATCH(spec_constant)
PATCH(rewrite)
PATCH(force_sample_shading)
PATCH(subgroup_size)
PATCH(zero_locals)
PATCH(shared_barriers)
PATCH(zero_shared)

// Builtin inputs. A later patch is nearer the driver.
PATCH(fragcoord_flip_y)
PATCH(fragcoord_center)
PATCH(fragcoord_half_pixel)
PATCH(compute_builtins)
PATCH(num_workgroups)

// Instructions.
PATCH(inline_images)
PATCH(hoist_derivatives)
PATCH(isnan)
PATCH(legacy_mul)
PATCH(safe_trig)
PATCH(safe_sqrt)
PATCH(safe_pow)
PATCH(safe_log)
PATCH(finite_exp)
PATCH(finite_div)
PATCH(saturate_convert)
PATCH(nan_minmax)
PATCH(emulate)
PATCH(safe_div)
PATCH(mask_shift)
PATCH(mul_extended)
PATCH(lower_pack)
PATCH(lower_bits)
PATCH(explicit_lod)
PATCH(long_arrays)
PATCH(clamp_descriptor)
PATCH(clamp_index)
PATCH(strong_barriers)

// Control flow.
PATCH(discard_to_demote)
PATCH(loop_limit)
PATCH(no_unroll)

// Outputs. A later patch has the last word.
PATCH(drop_builtin)
PATCH(zero_outputs)
PATCH(point_size)
PATCH(clip_depth)
PATCH(flip_y)
PATCH(clamp_depth)
PATCH(tess_limit)
PATCH(show_nan)
PATCH(nan_to_zero)
PATCH(paint)
PATCH(hide)
PATCH(private_io)

// Patches for all the code that those above wrote; then decorations.
PATCH(array_length)
PATCH(scalarize)
PATCH(nonuniform)
PATCH(coherent)
PATCH(invariant_position)
PATCH(full_precision)
PATCH(float_controls)
PATCH(precise_math)
PATCH(preserve_nan)

// Patches that ask the layer for something, and change no code.
PATCH(full_subgroups)
PATCH(no_optimize)
PATCH(command_barrier)

// Simulated defects.
PATCH(integer_fragcoord)
PATCH(no_derived_builtins)
PATCH(folded_isnan)
PATCH(no_mul_high)
PATCH(no_num_workgroups)
PATCH(no_array_length)
PATCH(dirty_memory)
PATCH(crash_on)
