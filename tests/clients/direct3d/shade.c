// Runs a pixel shader through Direct3D 9 or 11, and prints the red of the top-left pixel.
//
//   shade.exe 9|11 FILE X Y Z W [FILE X Y Z W]...
//
// FILE is HLSL, and the numbers are its first constant.
#define COBJMACROS
#include <d3d11.h>
#include <d3d9.h>
#include <d3dcompiler.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kSize = 4, kWordsPerShader = 5 };
static const float kTriangle[] = {-1, 1, 0, 1, 4, 1, 0, 1, -1, -4, 0, 1};
static const float kBackground[] = {-9, -9, -9, -9};
static const char kVertexShader[] = "float4 main(float4 p : POSITION) : SV_Position { return p; }";

static void check(HRESULT result, const char* call) {
  if (SUCCEEDED(result)) return;
  printf("%s failed with %#lx\n", call, result);
  exit(2);
}
#define CHECK(call) check(call, #call)
#define CODE(blob) ID3D10Blob_GetBufferPointer(blob), ID3D10Blob_GetBufferSize(blob)

static ID3DBlob* compile(const char* text, const char* target) {
  ID3DBlob *code, *errors = NULL;
  const HRESULT result =
      D3DCompile(text, strlen(text), NULL, NULL, NULL, "main", target, 0, 0, &code, &errors);
  if (FAILED(result) && errors) puts(ID3D10Blob_GetBufferPointer(errors));
  check(result, "compiling");
  return code;
}

static ID3DBlob* compile_file(const char* path, const char* target) {
  static char text[8192];
  FILE* file = fopen(path, "rb");
  check(file ? S_OK : E_FAIL, path);
  text[fread(text, 1, sizeof text - 1, file)] = 0;
  fclose(file);
  return compile(text, target);
}

static void read_constant(char** words, float* constant) {
  for (int at = 0; at < 4; ++at) constant[at] = strtof(words[1 + at], NULL);
}

static void print_pixel(const float* pixel) { __mingw_printf("red %.9g\n", pixel[0]); }

static void shade_9(char** words) {
  HWND window = CreateWindowA("static", "shade", WS_POPUP, 0, 0, kSize, kSize, 0, 0, 0, 0);
  D3DPRESENT_PARAMETERS present = {.SwapEffect = D3DSWAPEFFECT_DISCARD, .Windowed = TRUE};
  IDirect3D9* direct3d = Direct3DCreate9(D3D_SDK_VERSION);
  check(direct3d ? S_OK : E_FAIL, "Direct3DCreate9");
  IDirect3DDevice9* device;
  CHECK(IDirect3D9_CreateDevice(direct3d, 0, D3DDEVTYPE_HAL, window,
                                D3DCREATE_HARDWARE_VERTEXPROCESSING, &present, &device));
  IDirect3DSurface9 *target, *copy;
  CHECK(IDirect3DDevice9_CreateRenderTarget(device, kSize, kSize, D3DFMT_A32B32G32R32F,
                                            D3DMULTISAMPLE_NONE, 0, FALSE, &target, NULL));
  CHECK(IDirect3DDevice9_CreateOffscreenPlainSurface(device, kSize, kSize, D3DFMT_A32B32G32R32F,
                                                     D3DPOOL_SYSTEMMEM, &copy, NULL));
  ID3DBlob* code = compile(kVertexShader, "vs_3_0");
  IDirect3DVertexShader9* vertex;
  CHECK(IDirect3DDevice9_CreateVertexShader(device, ID3D10Blob_GetBufferPointer(code), &vertex));
  CHECK(IDirect3DDevice9_SetVertexShader(device, vertex));
  CHECK(IDirect3DDevice9_SetRenderTarget(device, 0, target));
  CHECK(IDirect3DDevice9_SetFVF(device, D3DFVF_XYZW));
  CHECK(IDirect3DDevice9_SetRenderState(device, D3DRS_CULLMODE, D3DCULL_NONE));

  for (; *words; words += kWordsPerShader) {
    float constant[4];
    read_constant(words, constant);
    code = compile_file(words[0], "ps_3_0");
    IDirect3DPixelShader9* shader;
    CHECK(IDirect3DDevice9_CreatePixelShader(device, ID3D10Blob_GetBufferPointer(code), &shader));
    CHECK(IDirect3DDevice9_SetPixelShader(device, shader));
    CHECK(IDirect3DDevice9_SetPixelShaderConstantF(device, 0, constant, 1));
    CHECK(IDirect3DDevice9_Clear(device, 0, NULL, D3DCLEAR_TARGET, 0x55555555, 0, 0));
    CHECK(IDirect3DDevice9_BeginScene(device));
    CHECK(IDirect3DDevice9_DrawPrimitiveUP(device, D3DPT_TRIANGLELIST, 1, kTriangle, 16));
    CHECK(IDirect3DDevice9_EndScene(device));
    CHECK(IDirect3DDevice9_GetRenderTargetData(device, target, copy));
    D3DLOCKED_RECT locked;
    CHECK(IDirect3DSurface9_LockRect(copy, &locked, NULL, D3DLOCK_READONLY));
    print_pixel(locked.pBits);
    CHECK(IDirect3DSurface9_UnlockRect(copy));
  }
}

static ID3D11Buffer* new_buffer(ID3D11Device* device, UINT use, const float* data, UINT size) {
  const D3D11_BUFFER_DESC description = {.ByteWidth = size, .BindFlags = use};
  const D3D11_SUBRESOURCE_DATA contents = {.pSysMem = data};
  ID3D11Buffer* buffer;
  CHECK(ID3D11Device_CreateBuffer(device, &description, &contents, &buffer));
  return buffer;
}

static ID3D11Resource* new_texture(ID3D11Device* device, BOOL for_reading) {
  const D3D11_TEXTURE2D_DESC description = {
      .Width = kSize,
      .Height = kSize,
      .MipLevels = 1,
      .ArraySize = 1,
      .Format = DXGI_FORMAT_R32G32B32A32_FLOAT,
      .SampleDesc = {.Count = 1},
      .Usage = for_reading ? D3D11_USAGE_STAGING : D3D11_USAGE_DEFAULT,
      .BindFlags = for_reading ? 0 : D3D11_BIND_RENDER_TARGET,
      .CPUAccessFlags = for_reading ? D3D11_CPU_ACCESS_READ : 0};
  ID3D11Texture2D* texture;
  CHECK(ID3D11Device_CreateTexture2D(device, &description, NULL, &texture));
  return (ID3D11Resource*)texture;
}

static void set_up_triangle(ID3D11Device* device, ID3D11DeviceContext* context) {
  ID3DBlob* code = compile(kVertexShader, "vs_4_0");
  ID3D11VertexShader* shader;
  CHECK(device->lpVtbl->CreateVertexShader(device, CODE(code), NULL, &shader));
  const D3D11_INPUT_ELEMENT_DESC position = {.SemanticName = "POSITION",
                                             .Format = DXGI_FORMAT_R32G32B32A32_FLOAT};
  ID3D11InputLayout* layout;
  CHECK(device->lpVtbl->CreateInputLayout(device, &position, 1, CODE(code), &layout));
  ID3D11Buffer* corners = new_buffer(device, D3D11_BIND_VERTEX_BUFFER, kTriangle, sizeof kTriangle);
  const UINT stride = 16, offset = 0;
  const D3D11_VIEWPORT viewport = {0, 0, kSize, kSize, 0, 1};
  ID3D11DeviceContext_IASetInputLayout(context, layout);
  ID3D11DeviceContext_IASetPrimitiveTopology(context, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
  ID3D11DeviceContext_IASetVertexBuffers(context, 0, 1, &corners, &stride, &offset);
  ID3D11DeviceContext_VSSetShader(context, shader, NULL, 0);
  ID3D11DeviceContext_RSSetViewports(context, 1, &viewport);
}

static void shade_11(char** words) {
  ID3D11Device* device;
  ID3D11DeviceContext* context;
  CHECK(D3D11CreateDevice(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, NULL, 0, D3D11_SDK_VERSION,
                          &device, NULL, &context));
  ID3D11Resource* target = new_texture(device, FALSE);
  ID3D11Resource* copy = new_texture(device, TRUE);
  ID3D11RenderTargetView* view;
  CHECK(ID3D11Device_CreateRenderTargetView(device, target, NULL, &view));
  ID3D11DeviceContext_OMSetRenderTargets(context, 1, &view, NULL);
  set_up_triangle(device, context);

  for (; *words; words += kWordsPerShader) {
    float constant[4];
    read_constant(words, constant);
    ID3DBlob* code = compile_file(words[0], "ps_4_0");
    ID3D11PixelShader* shader;
    CHECK(device->lpVtbl->CreatePixelShader(device, CODE(code), NULL, &shader));
    ID3D11Buffer* buffer =
        new_buffer(device, D3D11_BIND_CONSTANT_BUFFER, constant, sizeof constant);
    ID3D11DeviceContext_PSSetShader(context, shader, NULL, 0);
    ID3D11DeviceContext_PSSetConstantBuffers(context, 0, 1, &buffer);
    ID3D11DeviceContext_ClearRenderTargetView(context, view, kBackground);
    ID3D11DeviceContext_Draw(context, 3, 0);
    ID3D11DeviceContext_CopyResource(context, copy, target);
    D3D11_MAPPED_SUBRESOURCE mapped;
    CHECK(ID3D11DeviceContext_Map(context, copy, 0, D3D11_MAP_READ, 0, &mapped));
    print_pixel(mapped.pData);
    ID3D11DeviceContext_Unmap(context, copy, 0);
  }
}

int main(int count, char** words) {
  check(count > 2 && (count - 2) % kWordsPerShader == 0 ? S_OK : E_INVALIDARG, "reading arguments");
  (atoi(words[1]) == 9 ? shade_9 : shade_11)(words + 2);
  fflush(stdout);
  // Unloading DXVK while its threads run crashes now and then, with or without a layer.
  TerminateProcess(GetCurrentProcess(), 0);
}
