# node dist/cli/index.js run examples/hello/graph.yml --input who=Ada
name: hello
inputs:
  who: { type: string, default: world }

nodes:
  # These two wait for nothing, so they run at the same time.
  greet:
    env:
      WHO: ${{ inputs.who }}
    run: |
      echo "Greeting $WHO"
      echo "text=Hello, $WHO" >> "$GITHUB_OUTPUT"
  date:
    run: echo "today=$(date +%F)" | tee -a "$GITHUB_OUTPUT"

  card:
    after: [greet, date]
    script: |
      const message = `${nodes.greet.outputs.text}! Today is ${nodes.date.outputs.today}.`;
      console.log(message);
      return { message };

outputs:
  message: ${{ nodes.card.outputs.message }}
