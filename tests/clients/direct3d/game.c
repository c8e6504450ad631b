// A tiny Direct3D 11 "game" with a typical bug: pow() of a slightly negative base gives NaN.
//   x86_64-w64-mingw32-gcc -O1 game.c -o Game.exe -ld3d11 -ld3dcompiler -ldxguid
//   Game.exe [frames [HLSL]]   HLSL replaces the ball's pixel shader. It writes
//   out.ppm; exit 1 if any pixel is pure black, 0 if none, 2 on an API failure
#define COBJMACROS
#include <d3d11.h>
#include <d3dcompiler.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>
#define OK(x)                         \
  do {                                \
    HRESULT h_ = (x);                 \
    if (FAILED(h_)) {                 \
      printf("%s -> %#lx\n", #x, h_); \
      exit(2);                        \
    }                                 \
  } while (0)
enum { N = 128 };
static const char VS[] =
    "float4 main(float2 p : POSITION) : SV_Position { return float4(p, 0, 1); }";
static const char SKY[] =
    "float4 main(float4 p : SV_Position) : SV_Target { return float4(0.2, 0.3 + p.y / 400, 0.9, "
    "1); }";
static const char BALL[] =
    "float4 main(float4 p : SV_Position) : SV_Target {"
    "  float2 d = (p.xy - 64) / 40; float nz = 1.05 - dot(d, d) * 0.5;"
    "  float rim = pow(1 - nz, 2.5);"
    "  return float4(0.6 + rim, 0.2 + rim, 0.1 + rim, 1); }";
static ID3DBlob* compile(const char* s, const char* t) {
  ID3DBlob *b, *e = 0;
  if (FAILED(D3DCompile(s, strlen(s), 0, 0, 0, "main", t, 0, 0, &b, &e))) {
    puts(e ? (char*)ID3D10Blob_GetBufferPointer(e) : "?");
    exit(2);
  }
  return b;
}
#define CODE(b) ID3D10Blob_GetBufferPointer(b), ID3D10Blob_GetBufferSize(b)
int main(int argc, char** argv) {
  int frames = argc > 1 ? atoi(argv[1]) : 2;
  HWND w = CreateWindowA("static", "Game", WS_POPUP | WS_VISIBLE, 0, 0, N, N, 0, 0, 0, 0);
  DXGI_SWAP_CHAIN_DESC sd = {{N, N, {60, 1}, DXGI_FORMAT_R8G8B8A8_UNORM},
                             {1, 0},
                             DXGI_USAGE_RENDER_TARGET_OUTPUT,
                             1,
                             w,
                             TRUE};
  IDXGISwapChain* sc;
  ID3D11Device* d;
  ID3D11DeviceContext* c;
  OK(D3D11CreateDeviceAndSwapChain(0, D3D_DRIVER_TYPE_HARDWARE, 0, 0, 0, 0, D3D11_SDK_VERSION, &sd,
                                   &sc, &d, 0, &c));
  ID3D11Texture2D *back, *copy;
  ID3D11RenderTargetView* rtv;
  D3D11_TEXTURE2D_DESC td;
  OK(IDXGISwapChain_GetBuffer(sc, 0, &IID_ID3D11Texture2D, (void**)&back));
  OK(ID3D11Device_CreateRenderTargetView(d, (ID3D11Resource*)back, 0, &rtv));
  ID3D11Texture2D_GetDesc(back, &td);
  td.Usage = D3D11_USAGE_STAGING;
  td.BindFlags = td.MiscFlags = 0;
  td.CPUAccessFlags = D3D11_CPU_ACCESS_READ;
  OK(ID3D11Device_CreateTexture2D(d, &td, 0, &copy));
  ID3DBlob *vb = compile(VS, "vs_4_0"), *sb = compile(SKY, "ps_4_0"),
           *bb = compile(argc > 2 ? argv[2] : BALL, "ps_4_0");
  ID3D11VertexShader* vs;
  ID3D11PixelShader *sky, *ball;
  ID3D11InputLayout* il;
  ID3D11Buffer* buf;
  OK(d->lpVtbl->CreateVertexShader(d, CODE(vb), 0, &vs));
  OK(d->lpVtbl->CreatePixelShader(d, CODE(sb), 0, &sky));
  OK(d->lpVtbl->CreatePixelShader(d, CODE(bb), 0, &ball));
  D3D11_INPUT_ELEMENT_DESC ie = {"POSITION", 0, DXGI_FORMAT_R32G32_FLOAT};
  OK(d->lpVtbl->CreateInputLayout(d, &ie, 1, CODE(vb), &il));
  float v[] = {-1, -1, -1, 1, 1, -1, 1, 1, -.6, -.6, -.6, .6, .6, -.6, .6, .6};
  D3D11_BUFFER_DESC bd = {sizeof v, D3D11_USAGE_DEFAULT, D3D11_BIND_VERTEX_BUFFER};
  D3D11_SUBRESOURCE_DATA init = {v};
  OK(ID3D11Device_CreateBuffer(d, &bd, &init, &buf));
  UINT stride = 8, offset = 0;
  D3D11_VIEWPORT vp = {0, 0, N, N, 0, 1};
  for (int i = 0; i < frames; i++) {
    MSG m;
    while (PeekMessageA(&m, 0, 0, 0, PM_REMOVE)) DispatchMessageA(&m);
    ID3D11DeviceContext_OMSetRenderTargets(c, 1, &rtv, 0);
    ID3D11DeviceContext_RSSetViewports(c, 1, &vp);
    ID3D11DeviceContext_IASetInputLayout(c, il);
    ID3D11DeviceContext_IASetPrimitiveTopology(c, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP);
    ID3D11DeviceContext_IASetVertexBuffers(c, 0, 1, &buf, &stride, &offset);
    ID3D11DeviceContext_VSSetShader(c, vs, 0, 0);
    ID3D11DeviceContext_PSSetShader(c, sky, 0, 0);
    ID3D11DeviceContext_Draw(c, 4, 0);
    ID3D11DeviceContext_PSSetShader(c, ball, 0, 0);
    ID3D11DeviceContext_Draw(c, 4, 4);
    ID3D11DeviceContext_CopyResource(c, (ID3D11Resource*)copy, (ID3D11Resource*)back);
    IDXGISwapChain_Present(sc, 0, 0);
    if (frames <= 2) continue;
    puts("presented");
    fflush(stdout);
    Sleep(50);
  }
  D3D11_MAPPED_SUBRESOURCE map;
  int black = 0, magenta = 0;
  OK(ID3D11DeviceContext_Map(c, (ID3D11Resource*)copy, 0, D3D11_MAP_READ, 0, &map));
  FILE* f = fopen("out.ppm", "wb");
  fprintf(f, "P6 %d %d 255\n", N, N);
  for (int y = 0; y < N; y++)
    for (int x = 0; x < N; x++) {
      unsigned char* p = (unsigned char*)map.pData + y * map.RowPitch + x * 4;
      fwrite(p, 1, 3, f);
      black += !(p[0] | p[1] | p[2]);
      magenta += p[0] == 255 && !p[1] && p[2] == 255;
    }
  fclose(f);
  printf("black %d magenta %d\n", black, magenta);
  fflush(stdout);
#ifndef SLOPPY  // without this, Wine + DXVK segfault at exit in about 1 run of 5, with or without
                // the layer
  ID3D11DeviceContext_Unmap(c, (ID3D11Resource*)copy, 0);
  ID3D11DeviceContext_ClearState(c);
  void* all[] = {buf, il, ball, sky, vs, copy, rtv, back, sc, c, d};
  for (unsigned i = 0; i < sizeof all / sizeof *all; i++)
    ((IUnknown*)all[i])->lpVtbl->Release(all[i]);
#endif
  return black != 0;
}
