// The benchmark's ClickHouse worker. It opens the folder named by its argument,
// and answers each line of its input, SQL as a JSON string, with a line giving
// the time taken or the error.
const readline = require("node:readline");
const { Session } = require("chdb");

const session = new Session(process.argv[1]);

function run(statement) {
  try {
    const start = performance.now();
    session.query(statement);
    return { seconds: (performance.now() - start) / 1000 };
  } catch (error) {
    return { error: error.message };
  }
}

readline
  .createInterface({ input: process.stdin })
  .on("line", (line) => console.log(JSON.stringify(run(JSON.parse(line)))))
  .on("close", () => session.close());
