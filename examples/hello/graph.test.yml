# node dist/cli/index.js test examples/hello
scenarios:
  the card waits for the slower node:
    inputs: { who: Ada }
    stubs:
      date: { takes: 5s }
      card: { output: { message: 'Hello, Ada!' } }
    expect:
      status: succeeded
      route: [greet, date, card]
      graph_outputs: { message: 'Hello, Ada!' }
