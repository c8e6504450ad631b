#include "spirv/link/shape.hpp"

namespace shadermend {

Shape Shape::of(Type type) {
  Shape shape;
  if (type.op() == spv::OpTypeMatrix) {
    shape.columns = static_cast<std::uint8_t>(type.length().value_or(1));
    type = type.element();
  }
  shape.components = static_cast<std::uint8_t>(type.components());
  const Type scalar = type.scalar();
  if (scalar.op() == spv::OpTypeVoid) {
    shape.kind = Kind::Void;
  } else if (scalar.is_bool()) {
    shape.kind = Kind::Bool;
  } else if (scalar.is_float() || scalar.is_integer()) {
    shape.kind = scalar.is_float()    ? Kind::Float
                 : scalar.is_signed() ? Kind::Signed
                                      : Kind::Unsigned;
    shape.width = static_cast<std::uint8_t>(scalar.width());
  }
  return shape;
}

Type Shape::in(Module& module) const {
  if (kind == Kind::Void) return module.void_type();
  if (kind == Kind::Bool) return module.bool_type(components);
  const Type scalar = kind == Kind::Float ? module.type(spv::OpTypeFloat, {width})
                                          : module.integer_type(width, kind == Kind::Signed);
  const Type column = module.vector(scalar, components);
  return columns == 1 ? column : module.type(spv::OpTypeMatrix, {column.id(), columns});
}

std::string Shape::glsl_name() const {
  if (kind == Kind::Other) return "?";
  if (kind == Kind::Void) return "void";
  const std::string size = std::to_string(components);
  if (kind == Kind::Bool) return components == 1 ? "bool" : "bvec" + size;
  const std::string scalar = kind == Kind::Float ? "float" : kind == Kind::Signed ? "int" : "uint";
  const bool is_double = kind == Kind::Float && width == 64;
  if (components == 1) {
    return is_double ? "double" : width == 32 ? scalar : scalar + std::to_string(width) + "_t";
  }
  std::string prefix = scalar.substr(0, 1) + (width == 32 ? "" : std::to_string(width));
  if (kind == Kind::Float && width >= 32) prefix = is_double ? "d" : "";
  return prefix + (columns == 1 ? "vec" : "mat" + std::to_string(columns) + "x") + size;
}

}  // namespace shadermend
