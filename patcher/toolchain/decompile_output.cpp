#include "toolchain/decompile_output.hpp"

#include "spirv/binary/workgroup_size.hpp"

namespace shadermend {
namespace {

bool mentions(const std::string& text, const std::string& part) {
  return text.find(part) != text.npos;
}

bool has_image_without_format(Module& module) {
  for (const Instruction type : module.section(Section::Globals)) {
    if (type.op() == spv::OpTypeImage && type.word(3) != spv::DimSubpassData && type.word(7) == 2 &&
        type.word(8) == spv::ImageFormatUnknown) {
      return true;
    }
  }
  return false;
}

// Beside local_size_x_id, it gives no default, and glslang would take 1.
std::string default_workgroup_size(const std::string& text, const EntryPoint& entry, Words words) {
  if (!kWorkgroupStages.has(entry.stage())) return "";
  const auto size =
      specialized_workgroup_size(words, {entry.stage(), entry.declarations()[0].string(3)},
                                 [](Word, Word fallback) { return fallback; });
  std::string lines;
  for (std::size_t axis = 0; size && axis < size->size(); ++axis) {
    const std::string name = std::string("local_size_") + "xyz"[axis];
    if (!mentions(text, name + "_id = ")) continue;
    lines += "layout(" + name + " = " + std::to_string(size->at(axis)) + ") in;\n";
  }
  return lines;
}

// glslang's own block has a shading rate, which needs a feature.
std::string mesh_primitive_block(const std::string& text) {
  if (!mentions(text, "gl_MeshPrimitivesEXT[") || mentions(text, "gl_MeshPerPrimitiveEXT"))
    return "";
  std::string block = "perprimitiveEXT out gl_MeshPerPrimitiveEXT\n{\n";
  for (const auto& [type, name] : {std::pair{"int", "gl_PrimitiveID"},
                                   {"int", "gl_Layer"},
                                   {"int", "gl_ViewportIndex"},
                                   {"bool", "gl_CullPrimitiveEXT"},
                                   {"int", "gl_PrimitiveShadingRateEXT"}}) {
    if (mentions(text, std::string("].") + name))
      block += std::string("    ") + type + " " + name + ";\n";
  }
  return block + "} gl_MeshPrimitivesEXT[];\n";
}

// Either input turns sample shading on, even where its value is not used.
void keep_sample_shading(std::string& text, const EntryPoint& entry) {
  constexpr std::string_view kMain = "\nvoid main()\n{\n";
  for (const Id id : entry.interface()) {
    const std::optional<Word> builtin = entry.module().decoration_value(id, spv::DecorationBuiltIn);
    if (builtin != spv::BuiltInSampleId && builtin != spv::BuiltInSamplePosition) continue;
    const std::string name = builtin == spv::BuiltInSampleId ? "gl_SampleID" : "gl_SamplePosition";
    const std::size_t main = text.rfind(kMain);
    if (main == text.npos || mentions(text, name)) continue;
    text.insert(main + kMain.size(), "    " + name + "; // Turns sample shading on.\n");
  }
}

}  // namespace

std::vector<std::string> glsl_extensions_for(const EntryPoint& entry) {
  Module& module = entry.module();
  const ModuleSummary& summary = module.summary();
  std::vector<std::string> extensions;
  if (module.has_capability(spv::CapabilityInt64Atomics)) {
    extensions.emplace_back("GL_EXT_shader_atomic_int64");
  }
  if (summary.has(spv::DecorationNonUniform))
    extensions.emplace_back("GL_EXT_nonuniform_qualifier");
  if (has_image_without_format(module))
    extensions.emplace_back("GL_EXT_shader_image_load_formatted");
  if ((entry.stage() == Stage::Vertex || entry.stage() == Stage::TessEvaluation) &&
      (summary.has(spv::BuiltInLayer) || summary.has(spv::BuiltInViewportIndex))) {
    extensions.emplace_back("GL_ARB_shader_viewport_layer_array");
  }
  return extensions;
}

void complete_glsl(std::string& text, const EntryPoint& entry, Words words) {
  const std::string declarations =
      default_workgroup_size(text, entry, words) + mesh_primitive_block(text);
  const std::string mark = std::string(kDeclarationsMark) + "\n";
  text.replace(text.find(mark), mark.size(), declarations);
  keep_sample_shading(text, entry);
}

}  // namespace shadermend
