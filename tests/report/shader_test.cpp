// The open shader: its variants, its code, its rule, and where they are on the screen.
#include "engine/record.hpp"
#include "report.hpp"
#include "support/running.hpp"
#include "support/with_layer.hpp"

namespace shadermend::test {
namespace {

std::string copied_rule(Browser& browser) {
  browser.click("#copy");
  browser.wait_until("one('#copy').textContent.startsWith('Copied')");
  return browser.clipboard();
}

TEST_F(Report, NamesStayTextAndACopiedRuleWorks) {
  const std::string name = "</script><img src=x onerror=document.title='broken'>";
  folder.write("in/named.spv", with_string(busy, name));
  folder.write("in/vertex.spv", vertex().words);
  dump_with({"-p", "isnan:preserve=false,force-sample-shading", "--app", "A \"<b>*"});
  Browser& browser = open_report();
  browser.paste("#search", "ONERROR isnan");
  EXPECT_EQ(browser.text("#rows td.name"), name);
  EXPECT_EQ(browser.value_of("[document.title, document.images.length]"), "shadermend report,0");
  EXPECT_TRUE(contains(browser.text("#outcomes"), "isnan:preserve=falseapplied at 1 site"));
  EXPECT_TRUE(contains(browser.text("#outcomes"), "force-sample-shadingdeclined: it needs"));

  folder.write("copied.toml", copied_rule(browser));
  const auto for_app = [&](const std::string& app) {
    return output_of({"patch", "--rules", "copied.toml", "--app", app, "in", "-o", "out"});
  };
  EXPECT_TRUE(contains(for_app("A \"<b>*"), "1 changed"));
  EXPECT_TRUE(contains(for_app("A \"<b>c"), "0 changed"));
}

TEST_F(Report, ARuleThatNamesAFileSaysWhereToSaveIt) {
  folder.write("in/plain.spv", plain);
  folder.write("mine/" + hash_of(plain) + ".spv", fragment("color = sqrt(uv.xyxy);").words);
  folder.write("math.glsl", "#version 450\nfloat emulate_sqrt(float x) { return x * 0.5; }\n");
  output_of({"compile", "math.glsl", "-o", "mine/lib/math.spv"});
  folder.write("mine/rules.toml", "[[rule]]\npatches = 'emulate:library=lib/math.spv'\n");
  dump_with({"--rules", "mine/rules.toml", "--replace", "mine"});
  Browser& browser = open_report();
  const std::string rule = copied_rule(browser);
  EXPECT_TRUE(contains(rule, "# Save this rule in the same folder as " + folder / "mine/"));
  EXPECT_TRUE(contains(rule, "# Save this rule in the folder that has lib/math.spv"));

  folder.write("mine/copied.toml", rule);
  output_of({"patch", "--rules", "mine/copied.toml", "in/plain.spv", "-o", "again.spv"});
  EXPECT_EQ(read_words(folder / "again.spv"), read_words(folder / "out/plain.spv"));
}

TEST_F(Report, ShowsEachVariantThatTheLayerDumped) {
  const Shader shader = fragment("color = gl_FragCoord;");
  {
    const WithLayer layer(Environment{{"SHADERMEND_PATCHES", "fragcoord-half-pixel"},
                                      {"SHADERMEND_DUMP", folder / "dump"}});
    draw({vertex(), shader});
    draw({vertex(), shader}, {.samples = 4, .min_sample_shading = 1});
  }
  Browser& browser = open_report();
  EXPECT_EQ(browser.text("#title"), hash_of(shader.words));
  EXPECT_EQ(browser.text("#variant option"),
            "1 of 2: The module on its own|2 of 2: In a pipeline with sample shading");
  const auto reads_samples = [&] {
    const bool in_glsl = contains(browser.text("#glsl .added"), "gl_SamplePosition");
    EXPECT_EQ(bool(contains(browser.text("#assembly .added"), "BuiltIn SamplePosition")), in_glsl);
    return in_glsl;
  };
  EXPECT_FALSE(reads_samples());
  browser.choose("#variant", "2");
  EXPECT_TRUE(reads_samples());
  browser.reload();
  EXPECT_TRUE(reads_samples());
  browser.go(-1);
  EXPECT_FALSE(reads_samples());

  ShaderRecord record = read_record(folder / "dump", module_hash(shader.words));
  record.variants.at(1).outcomes.push_back({"safe-pow", Outcome::Kind::Declined, 0, "not here"});
  write_record(folder / "dump", record);
  open_report();
  EXPECT_TRUE(contains(browser.text("#outcomes"), "safe-powdeclined in variant 2: not here"));
  browser.choose("#result", "declined");
  EXPECT_TRUE(contains(browser.text("#outcomes"), "safe-powdeclined: not here"));
  EXPECT_TRUE(reads_samples());
}

TEST_F(Report, OffersUnchangedLinesOnlyWhereSomeAreHidden) {
  folder.write("in/busy.spv", busy);
  folder.write("in/plain.spv", plain);
  dump_with({"-p", "isnan"});
  Browser& browser = open_report("#view=assembly");
  EXPECT_FALSE(contains(browser.text("#assembly"), "OpTypeVoid"));
  EXPECT_EQ(browser.value_of("all('#assembly .removed').every((cell) => cell.nextSibling)"),
            "true");
  browser.click("#whole");
  EXPECT_TRUE(contains(browser.text("#assembly"), "OpTypeVoid"));
  browser.open(url("#shader=" + hash_of(plain)));
  EXPECT_TRUE(contains(browser.text("#assembly"), "OpTypeVoid"));
  EXPECT_EQ(browser.value_of("one('#whole').checkVisibility()"), "false");
}

TEST_F(Report, FitsAWindowOf1280By800) {
  add_copies(fragment("int at = int(u[0].x); float some[4]; some[at / at] = pow(uv.x, uv.y);"
                      "if (uv.x < 0) discard; color = min(vec4(some[1 << at]), gl_FragCoord);")
                 .words,
             20);
  dump_with({"-p", "neutral,force-sample-shading,safe-pow"});
  Browser& browser = open_report();
  EXPECT_GE(std::stoi(browser.value_of("all('#rows tr:first-child .tag').length")), 10);
  EXPECT_EQ(browser.value_of("all('#rows tr:first-child .tag, #copy, h3').every(isInView)"),
            "true");
  EXPECT_EQ(browser.text("th.name"), "");
  EXPECT_EQ(browser.value_of("one('#glsl').getBoundingClientRect().left >= "
                             "one('#assembly').getBoundingClientRect().right"),
            "true");

  EXPECT_NE(browser.value_of("(one('#side').scrollTop = 1000, one('#side').scrollTop)"), "0");
  browser.click("#rows tr:nth-child(2)");
  EXPECT_EQ(browser.value_of("one('#side').scrollTop"), "0");
}

}  // namespace
}  // namespace shadermend::test
