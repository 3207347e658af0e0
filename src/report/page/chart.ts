import { BarChart } from "echarts/charts";
import { GridComponent } from "echarts/components";
import { init, use } from "echarts/core";
import { SVGRenderer } from "echarts/renderers";
import { formatTokens } from "../../model/words.ts";
import type { Chart } from "./blocks.ts";

/** Drawn here, so that the page needs no script. Its colours are the page's variables, and so follow dark mode. */
export function drawChart({ labels, series, unit }: Chart): string {
  use([BarChart, GridComponent, SVGRenderer]);
  const drawing = init(null, null, { renderer: "svg", ssr: true, width: 400, height: 170 });
  const axisLabel = { color: "var(--muted)", fontSize: 12 };
  const lineStyle = { color: "var(--line)" };
  drawing.setOption({
    animation: false,
    grid: { left: 42, right: 4, top: 10, bottom: 24 },
    xAxis: { type: "category", data: labels, axisLabel, axisLine: { lineStyle }, axisTick: { show: false } },
    yAxis: {
      type: "value",
      minInterval: 1,
      splitNumber: 3,
      splitLine: { lineStyle },
      axisLabel: { ...axisLabel, formatter: unit === "percent" ? "{value}%" : formatTokens },
    },
    series: series.map(({ colour, values }) => ({
      type: "bar",
      stack: "all",
      data: values,
      silent: true,
      barMaxWidth: 30,
      itemStyle: { color: `var(--${colour})` },
    })),
  });
  const svg = drawing.renderToSVGString();
  drawing.dispose();
  return svg;
}
